"""One open vault, the scopes that an agent sees, and the state that features share."""
