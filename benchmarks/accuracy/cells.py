def figure(summary, name):
    low, high = summary["intervals"][name]
    return f"{summary[name]:.3f} ({low:.2f} to {high:.2f})"
