"""What the answers mean: readers of the views, comparisons, charts, the report and exports."""
