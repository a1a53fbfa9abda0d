"""What the web table and a shared run both show, as web/static/protocol.js lists it."""
