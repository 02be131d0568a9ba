from uuid import uuid4

from django.contrib.auth.models import AbstractBaseUser, BaseUserManager, PermissionsMixin
from django.db import models


class Member(AbstractBaseUser, PermissionsMixin):
    id = models.UUIDField(primary_key=True, default=uuid4)
    email = models.EmailField(unique=True)
    is_staff = models.BooleanField(default=True)

    USERNAME_FIELD = "email"
    objects = BaseUserManager()


class Review(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4)
    text = models.TextField()
    tone = models.TextField(default="")

    def __str__(self):
        return self.text
