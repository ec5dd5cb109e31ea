"""Which system do people judge to be better?"""
