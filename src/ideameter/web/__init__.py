"""What the service and the review page share: guards, errors, and the pages' common files."""
