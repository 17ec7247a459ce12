"""Running on PostgreSQL. The modules that import Procrastinate are loaded only there."""
