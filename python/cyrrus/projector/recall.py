"""Keeps a session's recall index in step with its turns."""

from ..assembly.assembler import Assembler
from ..assembly.request import Request
from ..history.archive import Archive
from ..memory.store import DatabaseStore
from ..memory.vault import MemoryVault
from ..memory.vectors import stored_embed
from .draft import Draft

_PAGE = 500


async def catch_up(draft: Draft, vault: MemoryVault) -> None:
    """Index and embed the saved turns. Another worker may yet renumber an unsaved one."""
    session, store = draft.session, vault.profiles.store
    archive = session.archive = session.archive or Archive()
    profile, turns = session.profile, session.conversation.turns
    settled = session.conversation.turn_count
    if session.is_stored and isinstance(store, DatabaseStore):
        profile.settle()
        settled = profile.head.turn_count
        oldest_at_hand = turns[0].number if turns else settled + 1
        while profile.is_confirmed and archive.turn_count < oldest_at_hand - 1:
            through = min(archive.turn_count + _PAGE, oldest_at_hand - 1)
            archive.extend(await store.turns(profile, archive.turn_count, through))
            archive.turn_count = max(archive.turn_count, through)
            await archive.digest()
    if turns and archive.turn_count >= turns[0].number - 1:
        archive.extend(
            turns[archive.turn_count + 1 - turns[0].number : max(settled + 1 - turns[0].number, 0)]
        )
    await archive.digest()
    if encoder := vault.encoder:
        embed = (
            stored_embed(encoder, vault.profiles, profile, draft.horizon)
            if session.is_stored
            else encoder.encode
        )
        await archive.index.embed(embed)


async def add_recall(request: Request, draft: Draft, limit: int, assembler: Assembler) -> None:
    archive = draft.session.archive
    budget = min(limit, request.room) - assembler.recall_framing
    while archive and budget > 0:
        lines = await archive.index.recall(
            draft.query, draft.encoder, before=request.first_verbatim(), budget=budget, count=assembler.count
        )
        if not lines or request.add_recall(lines, limit):
            return
        budget -= max(budget // 16, 1)
