"""The command line and the web dashboard of BK Explorer."""
