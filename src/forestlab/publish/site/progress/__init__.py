"""The course map, and the progress that a student's browser keeps."""
