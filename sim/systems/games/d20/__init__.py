"""D&D 3.5 combat, with the optional armor rules of Mateusz "Zsu-Et-Am" Kominiarczuk."""
