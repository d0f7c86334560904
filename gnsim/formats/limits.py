"""What a file may not exceed."""

LARGEST_FILE = 10_000_000  # bytes
DEEPEST = 50  # levels of XML, of JSON, or of a transition's type
LONGEST_NAME = 1000  # characters; a name may be repeated in many cells
MOST_CELLS = 1_000_000  # in all matrices; a short file can list many rows and many columns

# Where a format cannot say "no limit", we write Java's largest int, and read it back as no limit.
UNBOUNDED = 2**31 - 1
