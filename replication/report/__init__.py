"""From results to statistics, claims, figures and pages."""
