"""Does an automatic metric say the same?"""
