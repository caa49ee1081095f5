"""From words to what the network is given: pieces, passages, quotations and the places of mentions.

Stored models depend on these exact definitions, so a change needs a new `features` version in `config.py`.
"""
