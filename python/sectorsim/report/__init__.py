"""`sectorsim report`. The build puts these modules into the program, and launch.py starts them."""
