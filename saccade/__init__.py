"""The library that the glasses and the bridge share: the gate, skills, views and messages."""
