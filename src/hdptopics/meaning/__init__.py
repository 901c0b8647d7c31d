"""Subtopics and topics from how near texts are to each other, in their meaning and their words.

texts -> `space`: points -> `neighbours`: a graph -> `communities`: topics -> `cells`: subtopics -> `placing`
"""
