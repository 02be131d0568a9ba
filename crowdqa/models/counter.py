from django.db import models


class Counter(models.Model):
    """A count that all processes share.

    It is kept in the database because a host's cache may be private to each process.
    """

    name = models.CharField(max_length=100, primary_key=True)
    count = models.BigIntegerField()
    # It is None if the count never starts again.
    ends_at = models.DateTimeField(null=True, db_index=True)

    class Meta:
        default_permissions = ()
        permissions = [("view_metrics", "Can read the site's metrics")]
