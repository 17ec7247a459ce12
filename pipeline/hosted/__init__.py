"""Shares the pipeline's work among machines. Only a service or worker on PostgreSQL imports it."""
