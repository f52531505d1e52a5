"""English words that the rules about notes share."""

VERBS = frozenset(
    """is are was were will must should can may has have does do go goes get gets use uses need
    needs require requires prefer prefers want wants costs runs starts ends lasts takes pays ships
    happens stays opens closes expires renews reports works lives meets owns leads manages handles
    approves maintains moved moves likes we i""".split()
)
"""Words that show where a statement's subject has ended."""
