"""BlockedIn: place pieces corner to corner until nobody has room."""
