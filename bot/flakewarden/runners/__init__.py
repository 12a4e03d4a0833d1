"""All that is particular to one test runner, in a folder for each. `registry` lists them.

`gate` runs in users' test jobs, so nothing here may import a third-party package.
"""
