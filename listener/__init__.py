"""Watch folders, run jobs on a timer and answer local requests. Internal to memorykit.

Nothing is imported here, so that `listener.client` costs a short-lived process next to nothing.
"""
