"""Keep memory true and small: statuses, evidence, heat and quotas."""
