"""Names for arteries and for the sites of aneurysms."""
