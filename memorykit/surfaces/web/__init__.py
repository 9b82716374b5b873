"""The dashboard: pages rendered on the server, the actions of their forms, and `/rpc`."""
