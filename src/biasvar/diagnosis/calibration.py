"""The constants that were tuned on simulated problems, and that decide what a diagnosis says.

Limits on the size of a trial are in `features`, and each check states its own thresholds.
"""

# Splits. On few examples the luck of one shuffle can pick the winner, and fits are cheap.
SMALL_DATASET, REPEATS = 300, 3

# Intervals.
LEVEL = 0.90
ONE_STANDARD_ERROR = 0.16  # the chance of so much luck
CAPS = (1, 0.98, 0.9)  # the quantiles at which wild gains are capped

# The choice of a remedy.
FALSE_ALARMS = 0.2  # the chance that the luckiest trial passes, were all as good as the model
SMALLEST_GAIN = 0.02  # as a share of the error; less is not worth a change
EQUAL = 0.03  # remedies whose errors are this close, as a share, are equals
BLEND_SIZE = 3

# Variance.
COST_OF_DISAGREEING = 0.5  # a changed label is often no worse than the one it replaces
LEAST_SHRINKAGE = 0.4  # from half of the training set to all of it

# The verdict, in shares of the validation error.
SURE_ROOM = 0.09  # a good fit has less room for improvement than this, beyond doubt
SEEN_ROOM = 0.2  # and less than this on the face of it
SMALL_VARIANCE = 0.12
WORTH_MORE_DATA = 0.05
DOMINANT = 1.2  # how many times the other a term must be, to be named alone
EXACT = 1e-12  # an error this small, as a share of the constant's, is rounding

# The forecast. From five times the examples, the log of the error falls by these multiples of
# the curve's slope (on log axes) and of the gap (as a share of the error).
PER_SLOPE, PER_GAP = 0.4, 0.15
STEEPEST = 1.5
# The standard deviation of that fall: a share of itself, a share of the gap, and a constant.
DOUBT_PER_FALL, DOUBT_PER_GAP, LEAST_DOUBT = 0.6, 0.2, 0.09
