// Stands in for OpenCV's list of CPU features: none is used.
