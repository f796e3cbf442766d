"""Running detections: finding the cases, giving each a folder, sharing out the work and summing it up."""
