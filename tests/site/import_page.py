"""What a requester does on the import page, without a browser."""

from django.core.files.uploadedfile import SimpleUploadedFile

from tests.site.helpers import ADMIN, Forms


class ImportPage:
    def __init__(self, staff, project, data, name="file.csv", expect=""):
        file = SimpleUploadedFile(name, data.encode() if isinstance(data, str) else data)
        path = f"{ADMIN}/project/{project.pk}/import/"
        self.staff, self.url = staff, staff.post(path, {"file": file, "expect": expect}).url
        self.reload()

    def reload(self):
        return self._show(self.staff.get(self.url))

    def _show(self, response):
        assert response.status_code == 200
        self.text, self.context = response.text, response.context
        self.form = Forms(self.text).data
        self.preview, self.refusal = self.context.get("preview"), self.context.get("refusal")
        assert " --" not in self.text.partition('id="content"')[2].replace(" -->", "")
        return self

    @property
    def roles(self):
        return {one.header: self.form[one.role.name] for one in self.context["columns"]}

    @property
    def ways(self):
        return dict(self.context.get("ways", ()))

    def set(self, **fields):
        """Fill in these fields, or press this button, and see the page again."""
        return self._show(self.staff.post(self.url, {**self.form, "update": "1", **fields}))

    def map(self, header, role, **more):
        at = list(self.context["mapping"].columns).index(header)
        return self.set(**{f"{name}-{at}": value for name, value in {"role": role, **more}.items()})

    def choose(self, words):
        [way] = (way for caption, way in self.ways.items() if words in caption)
        return self.set(way=way)

    def submit(self):
        """Press Import, and return the text of the page that follows."""
        assert 'value="Import"' in self.text
        return self.staff.post(self.url, self.form, follow=True).text
