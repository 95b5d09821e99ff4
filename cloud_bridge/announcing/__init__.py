"""Speaking unasked: the announcements that wait for the glasses, and the standing watches."""
