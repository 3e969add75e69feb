"""From measuring balance to finding it: targets, tuning, and what a finding depends on."""
