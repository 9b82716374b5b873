"""Write one entry at once: remember something new, or revise what is there."""
