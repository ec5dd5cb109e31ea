"""Do people agree, were they careful, and who were they?"""
