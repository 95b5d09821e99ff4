"""The handlers that the router chooses from, one for each kind of intent."""
