"""Reading scans; writing results, reports and DICOM."""
