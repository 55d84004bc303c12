"""A hatchling hook that takes the version and the requirements from settings.ini."""

from configparser import ConfigParser
from pathlib import Path
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface


class SettingsHook(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        parser = ConfigParser()
        parser.read(Path(self.root) / "settings.ini", encoding="utf-8")
        settings = parser["DEFAULT"]
        metadata["version"] = settings["version"]
        metadata["dependencies"] = settings["requirements"].split()
        metadata["optional-dependencies"] = {
            key.removesuffix("_requirements"): value.split()
            for key, value in settings.items()
            if key.endswith("_requirements")
        }
