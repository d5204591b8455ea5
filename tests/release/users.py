"""Those who unpack a release and install it. Their homes have spaces and accents."""

import os
import shlex
import shutil
import subprocess
import zipfile
from pathlib import Path

from harness import run_captured

RELEASE = os.environ.get("ACUITY_RELEASE", "")
APPDIR = os.environ.get("ACUITY_APPDIR")
IS_WINDOWS = RELEASE.endswith(".zip")
UNSET = ["GIMP3_DIRECTORY", "GEGL_PATH", "XDG_CONFIG_HOME", "XDG_DATA_HOME"]


class User:
    def run(self, *words, status=0, **options):
        done = run_captured(self.command(*words), **options)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    def leave(self):
        pass


class LinuxUser(User):
    def __init__(self, folder):
        self.home = folder / "Zoë's home"
        self.home.mkdir()
        subprocess.run(["tar", "-xf", RELEASE], cwd=self.home, check=True)
        (self.release,) = self.home.iterdir()
        self.batch = self.home / ".local/bin/acuity-batch"

    def command(self, *words):
        settings = [f"HOME={self.home}", "LC_ALL=C.UTF-8"]
        if APPDIR:
            settings.append(f"ACUITY_GIMP={APPDIR}/AppRun")
            words = [f"{APPDIR}/AppRun" if word == "gimp-console-3" else word for word in words]
        return [
            *shlex.split(os.environ["ACUITY_ROOTED"]),
            *["env", *(f"--unset={name}" for name in UNSET), *settings],
            *map(str, words),
        ]

    def install(self):
        if APPDIR:
            self.run("gimp-console-3", "-nidf", "--quit")
        said = self.run(self.release / "install")
        assert APPDIR or ("Starting it once" in said and "may not start" not in said)
        return said

    def uninstall(self):
        self.run(self.release / "install", "--uninstall")


class Wine(User):
    """A Windows of its own, with nothing installed."""

    NAME = "Zoë Müller 测试"

    def __init__(self, folder):
        self.prefix = folder / "wine"
        self.home = self.prefix / "drive_c/users" / self.NAME
        self.settings = [
            *(f"--unset={name}" for name in [*UNSET, "DISPLAY"]),
            f"WINEPREFIX={self.prefix}",
            f"WINEUSERNAME={self.NAME}",
            f"USER={self.NAME}",
            "WINEDEBUG=-all",
            "WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe,winedbg.exe,winewayland.drv=",
        ]
        self.prefix.mkdir()
        # What these start lives on, and must hold no pipe of ours.
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        subprocess.run(self.server("--persistent"), check=True, **quiet)
        subprocess.run(self.command("wineboot"), check=True, **quiet)

    def server(self, option):
        return ["env", *self.settings, "/usr/lib/wine/wineserver64", option]

    def command(self, *words):
        return ["env", *self.settings, "/usr/lib/wine/wine64", *map(str, words)]

    def leave(self):
        subprocess.run(self.server("--kill"), check=False)


class WindowsUser(Wine):
    """Has GIMP where its installer puts it, and as that registers it."""

    REGISTERED = r"HKLM\Software\Microsoft\Windows\CurrentVersion\Uninstall\GIMP-3_is1"

    def __init__(self, folder):
        super().__init__(folder)
        self.gimp = self.prefix / "drive_c/Program Files/GIMP 3"
        unneeded = shutil.ignore_patterns("include", "*.a", "*.pdb", "man", "doc")
        shutil.copytree(os.environ["ACUITY_PREFIX"], self.gimp, ignore=unneeded)
        environment = self.gimp / "lib/gimp/3.0/environ/default.env"
        environment.write_text("PATH=${gimp_installation_dir}\\bin\n")
        self.set(self.REGISTERED, "InstallLocation", "C:\\Program Files\\GIMP 3\\")
        with zipfile.ZipFile(RELEASE) as archive:
            archive.extractall(self.home / "Downloads (1) & more")
        (self.release,) = (self.home / "Downloads (1) & more").iterdir()
        self.programs = self.home / "AppData/Local/Programs/Acuity"
        self.batch = self.programs / "bin/acuity-batch.exe"

    def set(self, key, name, text, kind="REG_SZ"):
        self.run("reg", "add", key, "/v", name, "/t", kind, "/d", text, "/f")

    def command(self, *words):
        console = Path("Program Files/GIMP 3/bin/gimp-console-3.0.exe")
        console = self.prefix / "drive_c" / console
        return super().command(*(console if word == "gimp-console-3" else word for word in words))

    def install(self, **options):
        return self.run(self.release / "install.exe", "--quiet", **options)

    def uninstall(self, **options):
        return self.run(self.programs / "uninstall.exe", "--quiet", **options)


def new_user(folder):
    return (WindowsUser if IS_WINDOWS else LinuxUser)(folder)
