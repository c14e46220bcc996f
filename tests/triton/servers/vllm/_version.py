__version__ = version = "0.36.1"
