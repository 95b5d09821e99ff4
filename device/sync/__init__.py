"""The bridge client, the uploader, the data budget and the skill cache."""
