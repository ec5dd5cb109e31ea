"""How close do systems' marks come to people's?"""
