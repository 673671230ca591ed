"""`symgd serve`: a page on which to explore a descent, and one on which to practise derivatives.

browser --guard--> app --workers--> explore, practise --> the rest of symgd
"""
