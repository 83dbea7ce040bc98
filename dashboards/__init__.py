"""Grafana's dashboards and alerts, and the programs that make and check them."""
