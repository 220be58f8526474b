"""A Discord bot that answers messages which start with "!".

    pip install discord.py
    DISCORD_TOKEN=... MODEL=ollama/llama3.2 python examples/discord_bot.py

Switch on the Message Content intent for the bot in Discord's developer portal.
"""

import logging
import os

import discord

from cyrrus import Projector, ProviderError
from cyrrus.adapters import make_chat
from cyrrus.providers import from_name

SLIDES = {
    "core_lamp": {"content": "You are a friendly assistant in a Discord server."},
    "code": {"content": "Put code in fenced blocks.", "triggers": ["code", "python", "bug"]},
}
MESSAGE_LIMIT = 2000


class Bot(discord.Client):
    def __init__(self, projector: Projector) -> None:
        intents = discord.Intents.default()
        intents.message_content = True
        # Anyone can talk a model into writing @everyone.
        super().__init__(intents=intents, allowed_mentions=discord.AllowedMentions.none())
        self.projector = projector
        self.chat = make_chat(projector)

    async def on_message(self, message: discord.Message) -> None:
        text = message.content[1:].strip()
        if message.author.bot or not message.content.startswith("!") or not text:
            return
        # With the author alone as the session, what they said in private would come up in public.
        session_id = f"{message.channel.id}:{message.author.id}"
        try:
            reply = await self.chat(session_id, text)
        except ProviderError:
            logging.exception("the model call failed")
            reply = "I can't reach my model just now. Please try again."
        for start in range(0, len(reply), MESSAGE_LIMIT):
            if part := reply[start : start + MESSAGE_LIMIT].strip():
                await message.channel.send(part)

    async def close(self) -> None:
        await super().close()
        await self.projector.aclose()


if __name__ == "__main__":
    model = from_name(os.environ.get("MODEL", "ollama/llama3.2"))
    Bot(Projector(SLIDES, llm_call=model)).run(os.environ["DISCORD_TOKEN"])
