import subprocess

from edge.service.messages.notifications import AddRecipient
from tests.interfaces.notifications.receiver import KEY, receiving
from tests.rig.board import has_ended, wait_until
from tests.rig.porch import BELL, Porch


def senders(porch):
    pgrep = ["pgrep", "-P", str(porch.daemon.process.pid), "-f", "edge.interfaces.notifications"]
    return list(map(int, subprocess.run(pgrep, capture_output=True).stdout.split()))


def test_the_door_opens_while_a_receiver_hangs_and_resumes_after_a_kill(board, receiver):
    porch = Porch(board)
    porch.start("fault")
    porch.add("Ann", 7)
    assert not senders(porch)
    with receiving() as hook:
        porch.owner.ask(AddRecipient("hook", hook.address("http"), True, ("doorbell", "unlock")))
        porch.owner.ask(AddRecipient("phone", receiver.address(), events=(), people=("Ann",)))
        porch.press(BELL, "doorbell")
        wait_until(lambda: list(board.state.glob("notified-*")))

        hook.may_answer.clear()
        porch.enter(7)
        hook.wait_for(2)
        porch.leave()
        assert receiver.lines_of(1)[0].endswith("Opened for Ann")
        [sender] = senders(porch)
        assert KEY not in str(porch.journal())
        porch.kill()
        wait_until(lambda: has_ended(sender))

        hook.may_answer.set()
        porch.start("fault")
        reasons = [call["data"]["reason"] for call in hook.wait_for(4)]
        assert reasons == ["rung", "card", "card", "exit button"]
        assert hook.taken[1].headers["webhook-id"] == hook.taken[2].headers["webhook-id"]
