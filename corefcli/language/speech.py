"""English verbs that say who spoke."""

SPEECH_VERBS = frozenset(
    "said says say saying cried cries crying replied replies answered answers asked asks exclaimed continued "
    "added adds observed remarked returned rejoined retorted responded repeated resumed pursued persisted "
    "interrupted interposed inquired enquired demanded queried began called shouted screamed shrieked yelled "
    "roared bellowed whispered murmured muttered mumbled stammered faltered gasped panted sobbed sighed "
    "groaned moaned wailed laughed chuckled growled grumbled snapped snarled sneered hissed declared "
    "announced explained suggested protested pleaded begged urged insisted agreed assented admitted confessed "
    "echoed ejaculated commented concluded went broke put spoke told thought mused reflected ventured drawled "
    "ordered commanded quoth wrote noted warned".split()
)
