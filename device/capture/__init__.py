"""The camera loop, the keyframe recorder and the renderer of views."""
