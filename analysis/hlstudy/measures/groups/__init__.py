"""Do groups of people, or of documents, differ?"""
