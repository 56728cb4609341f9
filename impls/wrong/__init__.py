"""Known mistakes, one short solver each, registered as `wrong.NAME`.

The first line of each docstring is the lesson, shown to whoever's answers match it. A mistake that
gives right answers too slowly sets `BLOWS_UP = True`, since no answer can point to it. One that
shows only on another site's boards names that site in `SITE`.
"""
