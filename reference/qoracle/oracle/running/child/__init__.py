"""What runs in the subject's interpreter, which may be Python 3.9 and may lack qoracle.

So these modules need the standard library alone, and import each other by relative names.
"""
