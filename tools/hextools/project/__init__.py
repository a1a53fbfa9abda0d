"""What a user's folder gets beside their code: an editor's stubs, and libraries."""
