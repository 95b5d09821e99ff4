"""Timers, alarms and reminders, which live on the glasses and ring with no link."""
