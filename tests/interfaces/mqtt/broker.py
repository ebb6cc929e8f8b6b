"""A real Mosquitto on loopback, and a client that stands where Home Assistant would."""

import getpass
import json
import os
import shutil
import signal
import socket
import subprocess
import uuid
from contextlib import contextmanager

import pytest
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
from paho.mqtt.subscribeoptions import SubscribeOptions

from tests.rig.board import PATIENCE, wait_until


def program(name):
    path = f"{os.environ['PATH']}{os.pathsep}/usr/sbin"
    return shutil.which(name, path=path) or pytest.skip("needs Debian's mosquitto")


def reserved_port():
    """While this is bound, the kernel gives its port to nobody who asks for a free one."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    return holder


@contextmanager
def frozen(pid):
    """Its threads go on until one of them has taken the signal, so it waits for them all."""
    states = ["ps", "-L", "-o", "state=", "-p", str(pid)]
    os.kill(pid, signal.SIGSTOP)
    try:
        wait_until(lambda: set(subprocess.check_output(states).split()) == {b"T"})
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


class Broker:
    def __init__(self, folder):
        self.folder = folder
        self._holders = reserved_port(), reserved_port()
        self.port, self.guarded_port = (holder.getsockname()[1] for holder in self._holders)
        self.process = None
        self._log = folder / "mosquitto.log"
        self._watchers = []

    def start(self, guarded="", settings=""):
        """`guarded` holds the settings of a second listener."""
        config = self.folder / "mosquitto.conf"
        config.write_text(
            f"per_listener_settings true\nuser {getpass.getuser()}\nlog_type all\n{settings}"
            f"listener {self.port} 127.0.0.1\nallow_anonymous true\n"
            + (guarded and f"listener {self.guarded_port} 127.0.0.1\n{guarded}")
        )
        with self._log.open("w") as log:
            self.process = subprocess.Popen([program("mosquitto"), "-c", config], stderr=log)
        wait_until(lambda: " running" in self.log() or self.process.poll() is not None)
        assert self.process.poll() is None, self.log()

    def log(self):
        return self._log.read_text()

    def watch(self):
        self._watchers.append(Watcher(self.port))
        return self._watchers[-1]

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()
        while self._watchers:
            self._watchers.pop().client.loop_stop()

    def close(self):
        self.stop()
        for holder in self._holders:
            holder.close()


class Watcher:
    def __init__(self, port):
        self.messages = []
        self.client = Client(
            CallbackAPIVersion.VERSION2,
            protocol=MQTTProtocolVersion.MQTTv5,
            reconnect_on_failure=False,
        )
        self.client.on_message = lambda _client, _data, message: self.messages.append(message)
        self.client.connect("127.0.0.1", port)
        self.client.subscribe("#", options=SubscribeOptions(retainAsPublished=True))
        self.client.loop_start()
        self.catch_up()

    def send(self, topic, payload, **options):
        self.client.publish(topic, payload, **options).wait_for_publish(PATIENCE)

    def catch_up(self):
        self.send(topic := f"test/{uuid.uuid4()}", "")
        wait_until(lambda: self.heard(topic))

    def heard(self, topic):
        return [message.payload.decode() for message in self.messages if message.topic == topic]

    def wait_for(self, topic, payload):
        wait_until(lambda: self.heard(topic)[-1:] == [payload])

    def events(self, topic):
        return [json.loads(payload) for payload in self.heard(topic)]

    def entities(self):
        """By component and key, without those that were removed."""
        latest = {m.topic: m.payload for m in self.messages if m.topic.endswith("/config")}
        return {
            tuple(topic.split("/")[1::2]): json.loads(payload)
            for topic, payload in latest.items()
            if payload
        }

    def wait_for_echoes(self, door_id, count):
        """With two, the door has dealt with whatever was sent before."""
        self.catch_up()
        topic = f"facelatch/{door_id}/echo"
        wanted = len(self.heard(topic)) + count
        wait_until(lambda: len(self.heard(topic)) >= wanted)
