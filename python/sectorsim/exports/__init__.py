"""Maps and runs as files for other tools. Like the report, it needs only numpy, h5py and matplotlib."""
