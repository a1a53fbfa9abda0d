# The starter's tests are run by a test of ours, in a copy.
collect_ignore = ["files"]
