"""The records that the recorder streams to the judge: tuples of built-in values, tagged first.

A state or an action travels as a label: a whole number from 0 stands for itself, and anything else
has a negative number that a `LABEL` record explains.
"""

WRITE = 0
"""table, side, state, action, before, after, shape, numbers, reads, first and last step, turns,
and for each loop around the write its passes so far and its passes when it was last entered"""
STEP = 1
"""number, lane, action, reward, observation, terminated, truncated, legal actions, remark"""
RESET = 2
"""lane, observation, legal actions"""
SPREAD = 3
"""The next write is made to many cells: for each its state, action, weight, before and after."""
CHOICE = 4
"""site, table, state, "max" or "min", the action picked or None, the row's actions and values,
the site's function"""
DRAW = 11
"""site, its function, the number drawn, and all that the draw could have given"""
LABEL = 5
"""label, value"""
SITE = 6
"""site, file, line, the line's text, the arithmetic as a template, each operand's text,
whether the write depends on how its value compares"""
SHAPE = 7
"""shape, its tokens in prefix order, the site of the write"""
TABLE = 8
"""table, name, rounding of its type, whether it holds integers, whether a row is all 0"""
LANE = 9
"""lane, and a dict that describes the environment"""
REMARK = 10
"""what, and its details"""

# The tokens of a shape. One from 0 up is a site, followed by its operands.
NUMBER = -1
"""A value that owes nothing to the table. It takes one of the write's numbers."""
OWN = -2
"""The cell that is written, as it was read. It takes one number."""
READ = -3
"""Another cell, or a summary of a row. It takes one read: side, state, action, operator, value,
the actions consulted (None for all), their values, and the best constant that competed."""
TOTAL = -4
"""Followed by a count, and that many terms, each a weight's number and then its operand."""
CLIPPED, ROUNDED, TRUNCATED, KEPT_IF_BETTER, UNKNOWN = -5, -6, -7, -8, -9
"""Followed by the one operand that passed through such a function."""

STEERED_END, STEERED_REWARD, WRAPPED_REWARD = 1, 2, 4
"""The bits of a step's remark."""
